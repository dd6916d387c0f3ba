"""The methods paragraph: a few sentences for each run of a lineage, from its own parameters."""

import json
from collections.abc import Callable, Iterator
from typing import Any

from ...warehouse.store import Run
from . import methods_classify as classify
from .page import Page

BINNINGS = {
    "cluster": "binned around the modes of all samples' sizes, up to {bin_width:g} bases wide",
    "round": "rounded to multiples of {bin_width:g} bp",
    "window": "binned in windows of {bin_width:g} bases, at the offset (in steps of {shift:g}) "
    "that makes samples correlate best",
}
FILTERS = {
    "min_size": "fragments under {:g} bases",
    "max_size": "fragments over {:g} bases",
    "min_height": "peaks lower than {:g}",
    "min_share": "peaks with a share under {:g}",
    "abdo": "noise by Abdo's filter at {:g} standard deviations",
    "min_total": "samples with a total signal under {:g}",
}
NORMALIZATIONS = {
    "quantile": "quantile-normalized to the {template} of the arrays at each rank",
    "mean": "shifted to a common mean",
    "iqr": "scaled to a common interquartile range",
    "loess": "normalized by loess against the median array",
    "none": "not normalized between arrays",
}
CALLERS = {
    "normal": "a Bayesian classifier with normal densities, after a Box-Cox transform",
    "exponential": "a Bayesian classifier with exponential densities",
    "gamma": "a Bayesian classifier with gamma densities",
    "gamma-shared": "a Bayesian classifier with gamma densities of one shape",
    "tree": "a classification tree",
    "threshold": "thresholds at the highest negative and the lowest positive",
}
DISTANCES = {"bray_curtis": "Bray-Curtis", "jaccard": "Jaccard", "hellinger": "Hellinger"}


def methods(page: Page) -> str:
    runs = [run for run in page.lineage if run.kind in _WRITERS]
    if page.run.kind == "ablate":  # its own sentence names the other builds
        runs = [run for run in runs if run.name in (page.run.name, page.run.parameters["features"])]
    sentences = [sentence for run in runs for sentence in _WRITERS[run.kind](page, run)]
    version = json.loads(page.row("SELECT versions FROM runs WHERE run = $run")["versions"])
    seed = "" if page.run.seed is None else f", with seed {page.run.seed}"
    work = "The analysis ran in" if runs else "The input was read by"
    closing = f"{work} microprint {version['microprint']}{seed}."
    return " ".join([*dict.fromkeys(sentences), closing])


def _features(page: Page, run: Run) -> Iterator[str]:
    selection, recipe = run.parameters["selection"], run.parameters["recipe"]
    if selection["where"]:
        yield f"Samples were selected by the condition {selection['where']}."
    if selection["sample_by"]:
        yield f"Files with the same {selection['sample_by']} were joined into one specimen."
    if fitted := run.parameters["fitted"]:
        yield f"New samples were put on the stored features of run {fitted}, without refitting."
    elif run.parameters["data"] == "profiles":
        yield from _profiles(page, run, recipe)
    else:
        query = "SELECT DISTINCT signal FROM array_signals WHERE run = $run ORDER BY 1"
        yield f"The signal was {'; '.join(page.frame(query, run=run.name)['signal'])}."
        yield f"Arrays were {NORMALIZATIONS[recipe['normalize']].format(**recipe)}."


def _profiles(page: Page, run: Run, recipe: dict[str, Any]) -> Iterator[str]:
    from ...transforms.profiles.build import PRIMER_BASES

    query = "SELECT bool_or(source_table = 'peaks') AS sized FROM profile_blocks WHERE run = $run"
    has_peaks = page.row(query, run=run.name)["sized"]
    if has_peaks and recipe["min_size"] is None:
        recipe = recipe | {"min_size": PRIMER_BASES}
    if removed := [text.format(recipe[key]) for key, text in FILTERS.items() if recipe[key]]:
        yield f"Filters removed {', '.join(removed)}."
    if has_peaks:
        yield f"Fragment sizes were {BINNINGS[recipe['binning']].format(**recipe)}."
    measure = f"Peak {recipe['signal']}s" if has_peaks else "Values"
    yield f"{measure} were divided by their total for each sample and marker."


def _ecology(page: Page, run: Run) -> Iterator[str]:
    yield (
        "Richness, Shannon's H (natural logarithms), Simpson's 1 − Σp² and Pielou's evenness were "
        "found for each marker, without rarefaction. Bray-Curtis and Hellinger distances compare "
        "relative abundances over all markers, and Jaccard distances compare presence. Principal "
        "coordinates were not corrected for negative eigenvalues."
    )


def _call(page: Page, run: Run) -> Iterator[str]:
    given = run.parameters
    how = CALLERS[given["method"]] if "method" in given else "each of six methods"
    yield f"Each probe was called from its own control clones by {how} (Jampachaisri et al. 2005)."
    if given.get("method") not in ("tree", "threshold"):
        yield f"Priors were {'even' if given['priors'] == 'equal' else 'as among the controls'}."
    if given["monotone"]:
        yield "A brighter spot was never less likely to be called 1."
    if given["min_probability"] > 0.5:
        yield f"Calls with a probability under {given['min_probability']:g} were left as N."
    yield "Errors are wrong calls over calls made; leave-one-out refits without each control."


def _cluster(page: Page, run: Run) -> Iterator[str]:
    given = run.parameters
    distance = (
        f"{DISTANCES[given['distance']]} distances"
        if "distance" in given
        else "the share of mismatches among the probes that both clones have called"
    )
    yield f"A UPGMA tree was built on {distance}, and cut into groups at {given['cut']:g}."
    if page.row("SELECT count(support) AS n FROM identifications WHERE run = $run", run=run.name)[
        "n"
    ]:
        yield (
            "Known sequences voted on each clone's name, with weights that fall with their "
            "mismatches and were calibrated on the sequences themselves. A clone within "
            f"{given['max_distance']:g} of one took the lowest taxon with over "
            f"{given['min_support']:.0%} of the votes."
        )


def _compared_trees(page: Page, run: Run) -> Iterator[str]:
    given = run.parameters
    yield (
        f"The trees were compared as {'rooted' if given['rooted'] else 'unrooted'} trees"
        f"{', with branches of length zero collapsed' if given['collapse'] else ''}, by a maximum "
        "agreement subtree and the Robinson-Foulds symmetric difference."
    )


def _transcripts(page: Page, run: Run) -> Iterator[str]:
    given, figures = run.parameters, page.metrics(run=run.name)
    if given["where"]:
        yield f"Samples were selected by the condition {given['where']}."
    if given["swap_strands"]:
        yield "The strands of the tracks were swapped."
    if "bin_width" in figures:
        yield f"Coverage was averaged in bins of {figures['bin_width']:g} bases, on a log2 scale."
    query = "SELECT 1 FROM probe_profiles WHERE run = $run AND reference IS NOT NULL LIMIT 1"
    if page.frame(query, run=run.name).height:
        yield "RNA intensities were normalized by a genomic DNA reference."
    yield (
        "The samples' pooled signal was smoothed by support vector regression, with a kernel of "
        f"{figures['bandwidth']:g} bases."
    )
    screen = f"{given['folds']}-fold" if given["folds"] else "leave-one-out"
    training = (
        f"taken from run {given['model']}"
        if given["model"]
        else f"trained (C = {given['c']:g}) on annotated regions that passed {screen} screening"
    )
    yield f"Probes were labelled expressed or silent by a hidden Markov SVM, {training}."
    if given["paper"]:
        yield "Its features and training were those of the published method."
    if given["second_stage"]:
        yield "Expressed stretches were then split into transcripts, and their ends refined."


_WRITERS: dict[str, Callable[[Page, Run], Iterator[str]]] = {
    "features": _features,
    "ecology": _ecology,
    "call": _call,
    "compare-calls": _call,
    "cluster": _cluster,
    "compare-trees": _compared_trees,
    "transcripts": _transcripts,
    **classify.WRITERS,
}
