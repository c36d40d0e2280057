"""Files and pages, made readable."""
