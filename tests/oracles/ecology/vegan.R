# Writes input.tsv and vegan's answers for it. Run it in this folder.
library(vegan)
set.seed(7)
x <- matrix(rnbinom(14 * 30, mu = 20, size = 0.4), 14, dimnames = list(sprintf("s%02d", 1:14), sprintf("otu%02d", 1:30)))
x[14, -3] <- 0
x[14, 3] <- 9
save <- function(table, name) write.table(data.frame(sample = rownames(table), table), paste0(name, ".tsv"), sep = "\t", quote = FALSE, row.names = FALSE)
save(x, "input")
save(cbind(richness = specnumber(x), shannon = diversity(x), simpson = diversity(x, "simpson"),
           inverse_simpson = diversity(x, "invsimpson"), evenness = diversity(x) / log(specnumber(x))), "diversity")
all <- list(bray_curtis = vegdist(decostand(x, "total")), jaccard = vegdist(x, "jaccard", binary = TRUE),
            hellinger = vegdist(decostand(x, "hellinger"), "euclidean"))
for (name in names(all)) {
  found <- wcmdscale(all[[name]], eig = TRUE)
  save(as.matrix(all[[name]]), name)
  save(rbind(eigenvalue = found$eig[1:5], share = found$eig[1:5] / sum(found$eig), found$points[, 1:5]), paste0(name, ".pcoa"))
}
save(as.matrix(cophenetic(hclust(all$bray_curtis, "average"))), "bray_curtis.cophenetic")
