fragscope_layer(scan USES model import SOURCES
    linux/mapped_files.cpp linux/page_map.cpp linux/proc_dir.cpp linux/process_facts.cpp linux/process_list.cpp
    linux/scan.cpp linux/target_limits.cpp linux/thread_clues.cpp)
