"""From options to a document: the one path that the command and `likeline.fit` share."""
