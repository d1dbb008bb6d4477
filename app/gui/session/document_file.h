#pragma once

#include "app/gui/session/document.h"
#include "engine/source/source.h"
#include "engine/store/output/output_file.h"

namespace fragscope::gui {

// Loading a document from a source, and saving it. Run both in a Job.

/// The ids are local to the result. Document::merge() assigns the final ones.
Result<DocumentState> documentOf(const Source& source, Progress& progress);

struct SavedDocument {
    /// The state that was saved, with its homes set to the new file.
    DocumentState state;
    /// A sentence that says where the replaced file was kept, or empty.
    std::string keptNote;
};

Result<SavedDocument> saveDocument(DocumentState state, const OutputRequest& request, Contents contents,
                                   Progress& progress);

} // namespace fragscope::gui
