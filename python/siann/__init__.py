"""English lexical stress and Taiwanese keyword spotting."""
