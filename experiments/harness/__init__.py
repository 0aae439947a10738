"""What the tagging, language-model and translation experiments share."""
