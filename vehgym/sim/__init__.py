"""Cars in memory: their layout, the step, road, driver, sensors and recordings."""
