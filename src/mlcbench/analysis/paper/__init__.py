"""All that is particular to the study of Trajdos & Kurzynski (2018)."""
