"""One evaluator for every model: matches, and the scores that follow from them."""
