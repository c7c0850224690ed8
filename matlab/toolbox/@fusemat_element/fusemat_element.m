function r = fusemat_element(array, is_comparison)
  % What a function sees within arrayfun: a scalar, which stands for every element of a gpuArray.
  % Its methods are element-wise, so that nothing can act on the array as a whole.
  ticket = [];
  if nargin > 1 && is_comparison
    ticket = fusemat.unread_comparisons('make');
  end
  r = class(struct('array', {array}, 'ticket', ticket), 'fusemat_element');
  superiorto('gpuArray');
end
