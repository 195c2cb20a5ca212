"""From a model's words to facts: reading tags, judging them, applying them and taking them back."""
