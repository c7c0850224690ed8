function r = logical(a)
  % logical for a gpuArray: see "help gpuArray".
  if islogical(a) && fusemat.is_truth_test()
    r = gather(a);
  else
    r = fusemat_gateway('logical', a);
  end
end
