"""Rules of interpretation (ROI): classifiers of a story's kind, and the uses of its class."""
