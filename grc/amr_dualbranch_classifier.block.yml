id: amr_dualbranch_classifier
label: AMR DualBranch Classifier
category: '[AMR]'
flags: [python]

parameters:
- id: model
  label: Model (name or file)
  dtype: file_open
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
- id: labels
  label: Labels (TorchScript only)
  dtype: raw
  default: None
  hide: ${ 'part' if labels is None else 'none' }
- id: frames_per_result
  label: Frames for each result
  dtype: raw
  default: None
  hide: ${ 'part' if frames_per_result is None else 'none' }
- id: reject_threshold
  label: Least confidence
  dtype: raw
  default: None
  hide: ${ 'part' if reject_threshold is None else 'none' }
- id: novelty_threshold
  label: Most novelty
  dtype: raw
  default: None
  hide: ${ 'part' if novelty_threshold is None else 'none' }

inputs:
- domain: stream
  dtype: complex
  vlen: ${frame_length}

outputs:
- domain: message
  id: result
  optional: true
- domain: stream
  label: class
  dtype: short
  optional: true

asserts:
- ${ sample_rate > 0 }
- "${ frame_length == {'field': 4096, 'hybrid14': 4096, 'rml2016': 128}.get(model, frame_length) }"
- ${ frames_per_result is None or frames_per_result >= 1 }
- ${ reject_threshold is None or 0 <= reject_threshold <= 1 }
- ${ novelty_threshold is None or 0 <= novelty_threshold <= 1 }

templates:
  imports: from gnuradio import amr
  make: |-
    amr.dualbranch_classifier(
        model=${model},
        sample_rate=${sample_rate},
        center_freq=${center_freq},
        frame_length=${frame_length},
        device=${device},
        labels=${labels},
        frames_per_result=${frames_per_result},
        reject_threshold=${reject_threshold},
        novelty_threshold=${novelty_threshold})
  callbacks:
  - set_sample_rate(${sample_rate})
  - set_center_freq(${center_freq})
  - set_reject_threshold(${reject_threshold})
  - set_novelty_threshold(${novelty_threshold})

documentation: |-
  Names one tuned signal from Stream to Vector, or the frames of an AMR Signal Detector. The model rml2016 takes vectors of 128. The block centres and resamples the signal as the model needs. For signals from a radio, AMR Scanner is the better choice. None leaves a setting to the model. The optional output gives each frame's class as an index into the model's labels, or -1.

file_format: 1
