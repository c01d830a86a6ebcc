id: amr_dualbranch_classifier
label: AMR DualBranch Classifier
category: '[AMR]'
flags: [python]

parameters:
- id: model
  label: Model (name or file)
  dtype: string
  default: rml2016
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
  default: '128'
- id: device
  label: Device
  dtype: enum
  options: ["'auto'", "'cpu'", "'cuda'"]
  option_labels: [Auto, CPU, CUDA]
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
- ${ model != 'rml2016' or frame_length == 128 }

templates:
  imports: from gnuradio import amr
  make: |-
    amr.dualbranch_classifier(
        model=${model},
        sample_rate=${sample_rate},
        center_freq=${center_freq},
        frame_length=${frame_length},
        device=${device})

file_format: 1
