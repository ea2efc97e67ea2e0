"""English and Taiwanese text as syllables, phones, stress and tone."""
