"""Pure numerics, with no I/O. Import from the modules, so that nothing loads numpy before it is needed."""
