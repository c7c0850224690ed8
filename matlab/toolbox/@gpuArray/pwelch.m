function varargout = pwelch(varargin)
  % [pxx, f] = pwelch(x, window, noverlap, nfft, fs) is Welch's estimate of the power spectral
  % density of a vector or of each column. All but x may be [] or left out, and nfft may be a
  % vector of frequencies. It also takes 'onesided', 'twosided' or 'centered'; 'psd' or 'power';
  % and 'mean', 'maxhold' or 'minhold'.
  if nargout == 0
    error('fusemat:arguments', ...
          'pwelch: it does not plot a gpuArray; take its results and plot them');
  end
  [varargout{1:nargout}] = fusemat_gateway('pwelch', varargin{:});
end
