"""Recall on invented people: fitting its weights, and scoring it on people held out of the fit."""
