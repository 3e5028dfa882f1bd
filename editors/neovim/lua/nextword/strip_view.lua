-- Draws the strip in a floating window, or on the message line, where a screen reader announces it.
local M = {}

local namespace = vim.api.nvim_create_namespace("nextword.strip")
local uses_message_line = false
---@type integer?, integer?
local buf, win
---@type boolean? the value of 'showmode' to restore, while the message line holds the strip
local saved_showmode

--- Pack the rows into at most `max_height` lines of `max_width` cells. Rows that do not fit are left out.
---@return string[][][] lines each a list of { text, highlight group }
---@return integer width
---@return integer row_count
local function lay_out_rows(rows, pick_keys, max_width, max_height)
  local lines, width, line_width = {}, 0, math.huge
  for index, row in ipairs(rows) do
    local key, label = " " .. pick_keys[index]:gsub("^<(.+)>$", "%1"), (" %s "):format(row.label)
    local row_width = vim.fn.strwidth(key .. label)
    if line_width + row_width > max_width then
      if #lines >= max_height or row_width > max_width then
        return lines, width, index - 1
      end
      lines[#lines + 1], line_width = {}, 0
    end
    vim.list_extend(lines[#lines], { { key, "NextwordStripKey" }, { label, "NextwordStrip" } })
    line_width = line_width + row_width
    width = math.max(width, line_width)
  end
  return lines, width, #rows
end

local function show_message(rows, pick_keys)
  local lines, _, row_count = lay_out_rows(rows, pick_keys, vim.v.echospace, 1)
  if saved_showmode == nil then
    saved_showmode, vim.o.showmode = vim.o.showmode, false -- "-- INSERT --" would overwrite the strip.
  end
  vim.cmd.redraw()
  vim.api.nvim_echo(lines[1] or {}, false, {})
  return row_count
end

local function show_window(rows, pick_keys, prefix)
  local window_width, column = vim.fn.winwidth(0), vim.fn.wincol() - 1
  local lines_above, lines_below = vim.fn.winline() - 1, vim.fn.winheight(0) - vim.fn.winline()
  local lines, width, row_count =
    lay_out_rows(rows, pick_keys, window_width, math.max(lines_above, lines_below))
  if row_count == 0 then
    M.hide()
    return 0
  end
  if not buf or not vim.api.nvim_buf_is_loaded(buf) then
    buf = vim.api.nvim_create_buf(false, true)
  end
  vim.api.nvim_buf_clear_namespace(buf, namespace, 0, -1)
  vim.api.nvim_buf_set_lines(buf, 0, -1, false, vim.fn["repeat"]({ "" }, #lines))
  for index, chunks in ipairs(lines) do
    local extmark = { virt_text = chunks, virt_text_pos = "overlay", hl_mode = "combine" }
    vim.api.nvim_buf_set_extmark(buf, namespace, index - 1, 0, extmark)
  end
  local left = math.max(0, math.min(column - vim.fn.strwidth(prefix) - 1, window_width - width))
  local config = {
    relative = "cursor",
    row = #lines <= lines_below and 1 or -#lines,
    col = left - column,
    width = width,
    height = #lines,
  }
  if win and vim.api.nvim_win_is_valid(win) then
    vim.api.nvim_win_set_config(win, config)
  else
    local style = { style = "minimal", border = "none", focusable = false, noautocmd = true }
    win = vim.api.nvim_open_win(buf, false, vim.tbl_extend("error", config, style))
    vim.wo[win].winhighlight = "NormalFloat:NextwordStrip"
  end
  vim.cmd.redraw() -- The rows must be on screen before the next key can pick one.
  return row_count
end

---@param rows { label: string }[]
---@param pick_keys string[]
---@param prefix string the typed letters, with whose start the strip is aligned
---@return integer row_count how many of `rows` fit on screen
function M.show(rows, pick_keys, prefix)
  return (uses_message_line and show_message or show_window)(rows, pick_keys, prefix)
end

function M.hide()
  if win and vim.api.nvim_win_is_valid(win) then
    vim.api.nvim_win_close(win, true)
  end
  if saved_showmode ~= nil then
    vim.api.nvim_echo({ { "" } }, false, {})
    vim.o.showmode = saved_showmode
  end
  win, saved_showmode = nil, nil
end

---@param announce boolean
function M.setup(announce)
  uses_message_line = announce
  vim.api.nvim_set_hl(0, "NextwordStrip", { link = "Pmenu", default = true })
  vim.api.nvim_set_hl(0, "NextwordStripKey", { link = "PmenuMatch", default = true })
end

return M
