#ifndef FRAGSCOPE_HOOK_H
#define FRAGSCOPE_HOOK_H

#ifdef __cplusplus
extern "C" {
#endif

/* Switches on, or off, for one heap what "fragscope-cli trace --low-frag" does for all. It needs no tracer.

   On Windows, heap is its handle, or NULL for the process's own. On Linux it is NULL, for malloc's.
   Switching off ends the rounding of requests; neither Windows nor glibc goes back to its earlier settings.

   Returns the mode that the heap is then really in, such as "low-fragmentation", or NULL if there is no such heap. */
const char* fragscope_set_low_frag(void* heap, int on); /* NOLINT(readability-identifier-naming): a C name */

#ifdef __cplusplus
}
#endif

#endif
