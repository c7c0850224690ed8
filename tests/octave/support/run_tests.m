function run_tests(file)
  % Runs the test blocks of a file, and fails unless there are some and all pass.
  rand('state', 0);
  randn('state', 0);
  [passed, total] = test(make_absolute_filename(file), 'quiet', stdout);
  printf('%s: %d of %d passed\n', file, passed, total);
  exit(total == 0 || passed < total);
end
