"""What a control unit computes from sensor signals and nominal parameters alone."""
