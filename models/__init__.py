"""Words to labels: features, taggers, their training and the shipped weights."""
