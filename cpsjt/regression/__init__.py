"""Regression models, their selection and their cross-validation."""
