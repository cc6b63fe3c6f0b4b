usage:
  mandatory-flags:
    desc: ""
    flags: ""
  software-stack-deployment:
    conda: true
    apptainer: false
    apptainer+conda: false
  report: true
