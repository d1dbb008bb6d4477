#pragma once

#include "app/gui/session/document.h"
#include "engine/source/source.h"
#include "engine/store/output/output_file.h"

namespace fragscope::gui {

// From a source to a document and back. Both are work for a Job.

/// The ids are the result's own.
Result<DocumentState> documentOf(const Source& source, Progress& progress);

struct SavedDocument {
    /// With its new homes.
    DocumentState state;
    /// As OutputFile gives it.
    std::string keptNote;
};

Result<SavedDocument> saveDocument(DocumentState state, const OutputRequest& request, Contents contents,
                                   Progress& progress);

} // namespace fragscope::gui
