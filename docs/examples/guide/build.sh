#!/bin/sh
# Alignment keeps a change to one kernel from moving the loops of another to a slower address.
exec c++ -O2 -falign-functions=64 -falign-loops=64 -o bench bench.cc kernels.cc
