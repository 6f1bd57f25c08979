"""Source text in, mutants out. The only user of libcst."""
