function seconds = gputimeit(f, count)
  % seconds = gputimeit(f) is the time of a call of f, with its work on the device.
  % gputimeit(f, count) takes so many results from f, where the default is one if it has any.
  %
  % f is warmed up, and then called in batches. Its work is started after each call, while the
  % results are held, so it must return what it computes: work that nobody can see is never run.
  BATCH_SECONDS = 0.02;
  if ~isa(f, 'function_handle')
    error('fusemat:argument', 'gputimeit: expected a function handle, not %s', class(f));
  end
  if nargin < 2
    count = result_count(f);
  end
  time_batch(f, count, 2);  % compiles kernels, and fills the pool
  calls = 1;
  while time_batch(f, count, calls) < BATCH_SECONDS / 2
    calls = 3 * calls;
  end
  seconds = median(arrayfun(@(~) time_batch(f, count, calls), 1:5)) / calls;
end

function count = result_count(f)
  % An anonymous function does not declare its results, so call it.
  results = {};
  [results{1:0}] = f();
  count = numel(results);
end

function seconds = time_batch(f, count, calls)
  fusemat_gateway('wait');
  began = tic;
  for i = 1:calls
    results = {};
    [results{1:count}] = f();
    fusemat_gateway('flush');
  end
  fusemat_gateway('wait');
  seconds = toc(began);
end
