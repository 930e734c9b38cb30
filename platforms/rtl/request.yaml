platform: rtl
