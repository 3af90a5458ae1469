"""Controllers: the interface, the rule-based baselines and policy files."""
