"""How calls are held in arrays: int8, with 0 and 1 as themselves."""

N = 2  # not called; sorts after 0 and 1
