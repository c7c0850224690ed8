function r = logical(a)
  if fusemat.is_truth_test()
    error('fusemat:arrayfun', ['arrayfun: the function must not branch on its data ', ...
                               '(if, while, && or ||); use masks, min or max']);
  end
  r = fusemat_element(logical(array_of(a)));
end
