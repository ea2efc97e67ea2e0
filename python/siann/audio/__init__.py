"""Reading and resampling audio; pitch and volume."""
