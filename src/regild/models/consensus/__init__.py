"""What several raters' votes come to, once each rater's reliability and confusions are learned."""
