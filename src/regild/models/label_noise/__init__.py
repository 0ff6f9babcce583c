"""The models behind the default ranking: a prior from the imported labels, and learners that correct it."""
