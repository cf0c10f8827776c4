"""All that is particular to the study of Trajdos & Majak (2018)."""
