//! Report writers: human-readable text, Markdown and HTML, and machine-readable CSV, JSON, SARIF and JUnit.

mod csv_cells;
mod csv_table;
mod destination;
mod formats;
mod header;
mod json_record;
mod largest;
mod output_path;
mod page;
mod pages;
mod reporter;
mod rows;
pub mod schema;
pub mod show;
mod spool;
pub mod style;
mod syncing_file;
mod table;
mod writer;

pub use destination::{Destination, remove_temporary_files};
pub use formats::Format;
pub use header::Header;
pub use output_path::OutputPath;
use page::RowLimits;
pub use pages::CommandReport;
pub use reporter::{Output, ReportMode, Reporter, check_write_result};
pub use table::Table;
