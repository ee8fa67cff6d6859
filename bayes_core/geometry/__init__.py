"""Decision boundaries and regions in the plane, solved as conics."""
