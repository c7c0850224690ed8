function answer = isequal(varargin)
  % Whether all the arrays have the same size and values. It waits, and gives a host logical.
  answer = all_match('isequal', @eq, varargin{:});
end
