name: fixed
value: 0.5
objective: micro  # the F1 that beta maximises
