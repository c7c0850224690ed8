function answer = is_truth_test()
  % Whether the method `logical` that calls this was called for if, while, && or ||.
  % Octave calls it again and again for those, until the result is no object. Unlike a program's
  % calls, they have no text for their argument.
  answer = isempty(evalin('caller', 'inputname(1, false)'));
end
