function [count, result] = kernels_of(f)
  % The kernels that f() takes, with its result held.
  fusemat_gateway('wait');
  before = fusemat_gateway('counters');
  result = f();
  fusemat_gateway('wait');
  after = fusemat_gateway('counters');
  count = after.kernels - before.kernels;
end
