"""From a sample's FASTQ or BAM files to its spliced, unspliced and ambiguous counts."""
