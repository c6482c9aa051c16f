"""VO2max, in mL/kg/min throughout: published equations, regressors, validation, the estimate."""
