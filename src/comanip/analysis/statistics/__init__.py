"""From trials to statistics across participants, alike for bags and for studies."""
