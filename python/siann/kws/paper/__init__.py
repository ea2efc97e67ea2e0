"""The methods of Wang and others' comparison of keyword spotting for Taiwanese."""
