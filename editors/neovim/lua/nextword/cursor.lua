-- The cursor state, and requests whose responses are dropped once that state has changed.
local clients = require("nextword.client")

local M = {}

---@class nextword.CursorState
---@field buf integer
---@field row integer from 0
---@field before string the line up to the cursor
---@field after string the rest of the line

---@return nextword.CursorState
function M.get_state()
  local row, col = unpack(vim.api.nvim_win_get_cursor(0))
  local line = vim.api.nvim_get_current_line()
  return {
    buf = vim.api.nvim_get_current_buf(),
    row = row - 1,
    before = line:sub(1, col),
    after = line:sub(col + 1),
  }
end

--- Compares text, not 'changedtick', which merely opening the list advances.
---@param state nextword.CursorState?
function M.is_at(state)
  return vim.deep_equal(state, M.get_state())
end

--- The text that was inserted at the cursor since `start`, or nil after any other change.
---@param start nextword.CursorState
---@return string?
function M.get_text_since(start)
  local now = M.get_state()
  local is_same_line = now.buf == start.buf and now.row == start.row and now.after == start.after
  return is_same_line and vim.startswith(now.before, start.before) and now.before:sub(#start.before + 1)
    or nil
end

--- Whether a row of the popup menu is selected, in which case the word at the cursor is provisional.
function M.is_item_selected()
  return vim.fn.pumvisible() == 1 and vim.fn.complete_info({ "selected" }).selected >= 0
end

local function is_inserting()
  -- A macro replays keys, not suggestions, so one that accepted a word would replay as something else.
  return vim.startswith(vim.api.nvim_get_mode().mode, "i") and vim.fn.reg_recording() == ""
end

---@param method string
---@param extra_params table
---@param on_result fun(result: table?, state: nextword.CursorState, encoding: string)
function M.send_request(method, extra_params, on_result)
  local client = clients.get_current()
  if not client or client:is_stopped() or not is_inserting() then
    return
  end
  local state = M.get_state()
  local params =
    vim.tbl_extend("error", vim.lsp.util.make_position_params(0, client.offset_encoding), extra_params)
  client:request(method, params, function(failure, result)
    if failure and failure.code ~= vim.lsp.protocol.ErrorCodes.ContentModified then
      vim.notify_once("nextword: a request failed; see :checkhealth nextword", vim.log.levels.WARN)
    end
    if is_inserting() and M.is_at(state) and not M.is_item_selected() then
      on_result(result, state, client.offset_encoding)
    end
  end, state.buf)
end

return M
