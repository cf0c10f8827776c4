# The method's own decision, such as an estimator's predict. Without one, or after a correction, 0.5.
name: own
objective: micro  # the F1 that beta maximises
