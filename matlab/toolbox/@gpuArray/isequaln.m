function answer = isequaln(varargin)
  % As isequal, but NaN equals NaN.
  answer = all_match('isequaln', @(a, b) a == b | (isnan(a) & isnan(b)), varargin{:});
end
