"""The seeders and queries of Ménard and Mougeot, and their baselines."""
