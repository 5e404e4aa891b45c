//! Writes an input's values as its text.

use crate::description::Description;
use crate::format::Visitor;
use crate::values::Values;
use crate::variable::Cell;

impl Description {
    /// It is `None` if a cell of the format has no value.
    pub(crate) fn write(&self, values: &Values) -> Option<String> {
        let mut writer = InputWriter {
            description: self,
            values,
            text: String::new(),
            was_packed: None,
        };
        self.format.walk(&mut writer)?;
        Some(writer.text)
    }
}

struct InputWriter<'a> {
    description: &'a Description,
    values: &'a Values,
    text: String,
    /// Whether the line's last value was packed. It is `None` before the first.
    was_packed: Option<bool>,
}

impl Visitor for InputWriter<'_> {
    fn values(&self) -> &Values {
        self.values
    }

    fn visit(&mut self, cell: Cell, is_packed: bool) -> Option<()> {
        if let Some(was_packed) = self.was_packed.replace(is_packed)
            && !(was_packed && is_packed)
        {
            self.text.push(' ');
        }
        let kind = self.description.variable(cell.variable).kind;
        self.text += &self.values.get(cell)?.write(kind);
        Some(())
    }

    fn end_line(&mut self) -> Option<()> {
        self.text.push('\n');
        self.was_packed = None;
        Some(())
    }
}
