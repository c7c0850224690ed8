% The MEX function behind gpuArray. It is private to the package, and may change.
