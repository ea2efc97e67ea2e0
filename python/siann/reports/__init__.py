"""Tables, plots, HTML, TextGrid and NIST XML."""
