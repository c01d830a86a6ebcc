id: amr_param_extract
label: AMR Parameter Extraction
category: '[AMR]'
flags: [python]

parameters:
- id: sample_rate
  label: Sample rate (Hz)
  dtype: real
  default: samp_rate
- id: center_freq
  label: Centre frequency (Hz)
  dtype: real
  default: '0'
- id: frame_length
  label: Frame length
  dtype: int
  default: '4096'
- id: frames_per_result
  label: Frames for each result
  dtype: int
  default: '1'
  hide: part

inputs:
- domain: stream
  dtype: complex
  vlen: ${frame_length}

outputs:
- domain: message
  id: result
  optional: true

asserts:
- ${ sample_rate > 0 }
- ${ frame_length >= 16 }
- ${ frames_per_result >= 1 }

templates:
  imports: from gnuradio import amr
  make: |-
    amr.param_extract(
        sample_rate=${sample_rate},
        center_freq=${center_freq},
        frame_length=${frame_length},
        frames_per_result=${frames_per_result})
  callbacks:
  - set_sample_rate(${sample_rate})
  - set_center_freq(${center_freq})

documentation: |-
  Estimates frequency, bandwidth, power, SNR and symbol rate with no model, for the frames of an AMR Signal Detector or of Stream to Vector.

file_format: 1
